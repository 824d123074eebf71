"""The Luigi tasks. Run one with `luigi --module pipeline TASK`."""

from pipeline.commands.chat import AuthenticatePersona, ProbeDialogue
from pipeline.commands.generate import GenerateClaims
from pipeline.commands.labels import BuildSubmission, CollectLabels
from pipeline.commands.score import ScoreClaims
from pipeline.commands.train import TrainModel
from pipeline.startup import configure_luigi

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
