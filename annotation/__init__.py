"""The people's side: batches, the review page, other tools' formats, agreement and the submission."""
