"""Users' own files: data and coefficients in, results out."""
