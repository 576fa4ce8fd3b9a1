"""The files that the manual uses. `reflectlab examples` copies them."""
