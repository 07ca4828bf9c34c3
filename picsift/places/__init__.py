"""Coordinates become the names of a town, a region and a country, from GeoNames, offline."""
