"""The jobs of this app. What an annotator waits for comes first."""

from defreview.jobs.kinds import JobKind
from defreview.jobs.models import Lane

PRELABEL = JobKind("prelabel", "Suggest terms", priority=8)
CHOOSE_PARSER = JobKind("choose-parser", "Get a parser", priority=7)
TRAIN = JobKind("train", "Train", priority=6, keeps_thread=True)
TRAIN_SLOWLY = JobKind("train-slowly", "Train", lane=Lane.SLOW, priority=1)
START_WARM = JobKind("start-warm", "Start from another project", priority=8)
LINK = JobKind("link", "Suggest identifier meanings", priority=4)
SWITCH_PARSER = JobKind("switch-parser", "Change the parser", priority=3, keeps_thread=True)
PARSE = JobKind("parse", "Parse", priority=2)
