"""The default recipe: several views of the series propose clusters, and their graphs choose."""
