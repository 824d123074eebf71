"""The Luigi tasks. Run one with `luigi --module pipeline TASK`, or require it in a workflow of your own."""

from pipeline.commands.chat import AuthenticatePersona, ProbeDialogue
from pipeline.commands.generate import GenerateClaims
from pipeline.commands.labels import BuildSubmission, CollectLabels
from pipeline.commands.score import ScoreClaims
from pipeline.commands.train import TrainModel
from pipeline.startup import configure_luigi, is_our_command

__all__ = [
    "AuthenticatePersona",
    "BuildSubmission",
    "CollectLabels",
    "GenerateClaims",
    "ProbeDialogue",
    "ScoreClaims",
    "TrainModel",
]

if is_our_command():
    configure_luigi()
