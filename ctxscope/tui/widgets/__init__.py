"""Each widget here draws only its visible lines, from frozen values."""
