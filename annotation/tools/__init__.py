"""Where annotators work: the review page, Label Studio, doccano and spreadsheets."""
