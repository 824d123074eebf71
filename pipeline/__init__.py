"""The Luigi tasks. Run one with `luigi --module pipeline TASK`, or require it in a workflow of your own."""

from pipeline.startup import configure_luigi, is_our_command

if is_our_command():
    configure_luigi()  # before the imports below, which take long enough for a Ctrl-C to land in them

from pipeline.commands.chat import AuthenticatePersona, ProbeDialogue
from pipeline.commands.export import ExportClaims
from pipeline.commands.generate import GenerateClaims
from pipeline.commands.labels import BuildSubmission, CollectLabels
from pipeline.commands.score import ScoreClaims
from pipeline.commands.train import TrainModel

__all__ = [
    "AuthenticatePersona",
    "BuildSubmission",
    "CollectLabels",
    "ExportClaims",
    "GenerateClaims",
    "ProbeDialogue",
    "ScoreClaims",
    "TrainModel",
]
