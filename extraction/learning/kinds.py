"""The jobs of this app. What an annotator waits for comes first."""

from defreview.jobs.kinds import JobKind

PRELABEL = JobKind("prelabel", "Suggest terms", priority=8)
CHOOSE_PARSER = JobKind("choose-parser", "Get a parser", priority=7)
TRAIN = JobKind("train", "Train", priority=6, keeps_thread=True)
LINK = JobKind("link", "Suggest identifier meanings", priority=4)
SWITCH_PARSER = JobKind("switch-parser", "Change the parser", priority=3, keeps_thread=True)
PARSE = JobKind("parse", "Parse", priority=2)
