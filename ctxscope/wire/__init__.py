"""The providers' request formats."""
