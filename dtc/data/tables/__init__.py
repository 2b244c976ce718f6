"""Users' files of series: `read.read_table` turns any of them into a data set."""
