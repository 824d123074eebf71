"""The Luigi tasks. Run one with `luigi --module pipeline TASK`."""

from pipeline.chat import AuthenticatePersona, ProbeDialogue
from pipeline.generate import GenerateClaims
from pipeline.labels import BuildSubmission, CollectLabels
from pipeline.score import ScoreClaims
from pipeline.startup import configure_luigi
from pipeline.train import TrainModel

__all__ = [
    "AuthenticatePersona",
    "BuildSubmission",
    "CollectLabels",
    "GenerateClaims",
    "ProbeDialogue",
    "ScoreClaims",
    "TrainModel",
]

configure_luigi()
