package learn

var (
	debug = false
	headScale                               = 200
	minSpan, firstSpan, maxSpan             = 1 << 15, 2_000_000, 4_000_000
	spanGrowth, surveyGrowth                = 0.5, 0.1
	surplus, dimScale                       = 1.0, 0.65
	candidateScale, directionScale          = 15, 100
	candidateCover                          = 0.6
	maxDirections                           = 20000
	staleness                               = 1.0
	wordPrior, priorPower                   = 0.04, 0.2
	outPrior, outPower                      = 0.03, 0.0
	firstAlpha, damping                     = 0.01, 0.01
	novelCosine                             = 0.7
	documentWeight, loyalty                 = 0.0, 1.3
	growShare, mergeShare, meanShare        = 0.25, 0.25, 0.3
	mergeSteps, alphaEvery                  = 4, 8
	effort, maxDraws, minDraws, maxSweeps   = 2.0, 8e7, 4e6, 80
	birthShare                              = 0.25
	keepScale                               = 1.0
	lateDamping, sizePower, coherenceWeight = 1.0, 0.4, 1.0
	splitShare                              = 0.15
	youngWordPrior                          = 0.06
	minBirthSweeps, maxPatience             = 8, 8
	sharpen                                 = 1.0
	first                                   = 1.0
	starved                                 = 0.1
	dissolve, dissolveSize                  = 0.2, 0.3
	occam                                   = 1.0
	seedWeight                              = 0.25
)
