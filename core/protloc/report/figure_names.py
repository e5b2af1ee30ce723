"""What a report calls each overall figure, and how it explains it."""

_FIGURES = {
    "accuracy": ("Accuracy", "The share that was called exactly right."),
    "balanced_accuracy": (
        "Balanced accuracy",
        "Mean recall: small classes weigh as much as large ones.",
    ),
    "mcc": ("MCC", "Matthews correlation: 0 for guessing, 1 for no error."),
    "micro_f1": ("Micro F1", "Precision and recall over all labels."),
    "macro_f1": ("Macro F1", "The same, averaged over classes."),
    "first_call_accuracy": ("First call right", "The likeliest class is one of the true ones."),
    "segment_f1": ("Segment F1", "Precision and recall of whole segments."),
    "site_f1": ("Site F1", "The same, for the places where they start and end."),
}
METRIC_NAMES = {key: name for key, (name, _) in _FIGURES.items()}
MEANINGS = {key: meaning for key, (_, meaning) in _FIGURES.items()}
