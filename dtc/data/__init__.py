"""Downloads, archives and users' files, each ending in a `Dataset`. No torch."""
