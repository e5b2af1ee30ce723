# For users
from .api.calls import encode as encode
from .api.calls import predict as predict
from .api.calls import train as train
from .api.streaming import encode_file as encode_file
from .api.streaming import predict_file as predict_file
from .contracts.registry import REGISTRY as REGISTRY
from .data.errors import UserError as UserError
from .data.features import Features as Features
from .data.predictions import Predictions as Predictions
from .data.proteins import Proteins as Proteins
from .data.spans import Span as Span
from .evaluation.comparing import compare as compare
from .evaluation.cross_validation import evaluate as evaluate
from .evaluation.result import Evaluation as Evaluation
from .evaluation.segments import measure_spans as measure_spans
from .evaluation.splitting import split as split
from .explanation import explain as explain
from .io.labelled import read_labelled as read_labelled
from .io.prediction_files import write_predictions as write_predictions
from .io.sequences import read as read
from .learning.recipe import Recipe as Recipe
from .learning.recipe.plugins import create as create
from .model.loading import Model as Model
from .model.loading import load as load
from .report import write_report as write_report

# isort: split
# For plugin authors. What plugins merely share is in protloc.toolbox.
from .contracts.decoders import Decoder as Decoder
from .contracts.encoders import Encoder as Encoder
from .contracts.encoders import Promises as Promises
from .contracts.encoders import ResidueEncoder as ResidueEncoder
from .contracts.engines import Engine as Engine
from .contracts.engines import Hits as Hits
from .contracts.engines import Profile as Profile
from .contracts.engines import Search as Search
from .contracts.learners import Choices as Choices
from .contracts.learners import Classifier as Classifier
from .contracts.learners import Combiner as Combiner
from .contracts.learners import Ensemble as Ensemble
from .contracts.learners import Fitted as Fitted
from .contracts.learners import FittedClassifier as FittedClassifier
from .contracts.learners import Grouper as Grouper
from .contracts.learners import Learner as Learner
from .contracts.plugin import Plugin as Plugin
from .contracts.plugin import hookimpl as hookimpl
from .contracts.plugin import param as param
from .contracts.storage import stored as stored
from .data.arrays import Bools as Bools
from .data.arrays import Codes as Codes
from .data.arrays import Floats as Floats
from .data.arrays import Ints as Ints
from .data.labels import Labels as Labels
from .data.notes import merge_notes as merge_notes
from .data.proteins import ALPHABET as ALPHABET
from .data.proteins import UNKNOWN as UNKNOWN
from .data.scores import Scores as Scores
from .data.training import Training as Training
from .explanation import Annotation as Annotation
from .explanation import Track as Track
from .learning.encoding import fit_encoders as fit_encoders
from .learning.encoding import run_encoders as run_encoders
from .running.context import Context as Context
from .running.jit import kernel as kernel

__version__: str
