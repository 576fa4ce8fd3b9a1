"""The process of a seat: how it is started, and how its screen reaches the class's server."""
