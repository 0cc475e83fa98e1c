"""The built-in views of each kind of subject, the default first. None is imported until it is needed."""

_OF_A_RUN = [
    "views.em.progress:ProgressView",
    "views.em.updates:UpdatesView",
    "views.em.arrows:CountsTrellisView",
    "views.em.fit:FitView",
    "views.landscape.view:LandscapeView",
]
VIEWS = {
    "HMM": [
        "views.model.diagram:DiagramView",
        "views.model.diagram:ChainView",
        "views.model.network:NetworkView",
    ],
    "Sample": ["views.model.sampling:SampleView"],
    "Path": ["views.paths.view:PathView"],
    "Paths": ["views.paths.view:PathsView"],
    "Forward": ["views.trellis.view:ForwardView"],
    "Viterbi": ["views.trellis.view:ForwardView"],
    "Backward": ["views.trellis.view:TrellisView"],
    "Posterior": [
        "views.posterior.view:GammaView",
        "views.posterior.view:XiView",
        "views.decoders.view:DecodersView",
    ],
    "Run": _OF_A_RUN,
    "Restarts": ["views.optima.view:OptimaView", *_OF_A_RUN],
    "Comparison": ["views.comparison.view:ComparisonView"],
    "Forecast": ["views.forecast.view:ForecastView"],
    "Exercise": ["practice.views.player:PracticeView"],
    "Evidence": ["practice.views.evidence:EvidenceView"],
    "Tagging": ["drawing.applications.tagging:TaggingView"],
    "Guess": ["drawing.applications.tagging:GuessView"],
    "Vocabulary": ["drawing.applications.corpus:VocabularyView"],
    "Retraining": ["drawing.applications.runs:RetrainingView"],
    "Letters": ["drawing.applications.runs:LettersView"],
    "Confusions": ["drawing.applications.corpus:ConfusionsView"],
    "Lattice": ["drawing.applications.lattice:LatticeView"],
    "Segmentation": ["drawing.applications.genome:GenomeView"],
    "Recognition": ["drawing.applications.speech:RecognitionView"],
}
