"""This package reads the providers' request formats."""
