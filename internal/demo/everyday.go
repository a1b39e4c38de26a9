package demo

var everyday = [...]script{
	{
		name: "football", words: "goal league striker match coach", hashtags: "football|matchday|league",
		lead: `The striker|The captain|A teenage winger|The veteran midfielder|A substitute striker|The league's top scorer|An unmarked defender|The on-loan striker
			scores a late goal|heads the winning goal|misses a penalty|has a goal ruled offside|sets up the equaliser|curls in a free kick|is sent off|volleys the opening goal
			in the derby match|in the cup semifinal|in a tense league match|against the league champions|in the second half|in stoppage time|in the away match|at a packed stadium`,
		second: `The coach|The club|The goalkeeper|The football team|The head coach|The squad
			praised the fans|blamed the referee|can still win the league|faces relegation|stays unbeaten|wants a new striker|eyes the trophy
			after the match|this season|after the final whistle|before the transfer window|despite the defeat|on goal difference|in the league`,
	},
	{
		name: "weather", words: "rain forecast wind showers temperatures", hashtags: "weather|forecast|rain",
		lead: `Heavy rain|A cold front|Thick fog|Strong wind|Patchy drizzle|A spell of showers|Warm sunshine|Freezing rain|Low cloud
			is forecast|will spread|will linger|should clear|is moving in|is forecast to build|will sweep
			along the coast|across the north|over the hills|in southern valleys|from the west|inland overnight|across eastern areas`,
		second: `Temperatures|Daytime temperatures|Overnight lows|Weekend highs|Coastal temperatures
			drop below freezing|climb a few degrees|stay mild|fall sharply|hover near average|feel chilly
			with scattered showers|in a gusty wind|before more rain|under cloudy skies|in the latest weather forecast|as the wind eases|between showers`,
	},
	{
		name: "markets", words: "stocks investors inflation shares bank", hashtags: "markets|stocks|economy",
		lead: `Stocks|Bank shares|Bond yields|Mining stocks|Retail shares|Currency markets|Energy stocks|Oil futures
			rally|slide|edge higher|tumble|rebound|close flat|extend their losses|surge
			as inflation cools|after weak earnings|as investors take profits|on interest rate fears|after the central bank meets|on strong quarterly earnings|as inflation worries investors`,
		second: `Investors|Traders|Economists|Market analysts|Fund managers|Nervous investors
			expect|are betting on|are pricing in|fear|doubt|brace for
			an interest rate cut|higher inflation|a mild recession|bigger dividends|a selloff in shares|slower economic growth|a volatile quarter for stocks`,
	},
	{
		name: "politics", words: "election voters parliament minister vote", hashtags: "politics|election|parliament",
		lead: `The prime minister|The opposition leader|The ruling party|A junior minister|The coalition|The government|A rival candidate|The finance minister
			defends|attacks|promises to rewrite|loses a vote on|demands a vote on|campaigns against|backs
			the budget bill|the election law|the tax reform|the pension bill|the housing policy|the referendum proposal
			in parliament|before the election|in a televised debate|in a speech to voters|at the party conference`,
		second: `Voters|Undecided voters|Members of parliament|Party delegates|Senators|Rural voters
			remain divided|want an early election|will vote soon|distrust the minister|favour the opposition|are tired of the campaign
			according to a poll|as the ballot nears|after the debate|while turnout sinks|as the majority shrinks`,
	},
	{
		name: "technology", words: "phone software app battery update", hashtags: "tech|gadgets|software",
		lead: `A software update|The flagship phone|A folding phone|The messaging app|A lightweight laptop|The latest tablet|A faster chip|The browser update
			brings|adds|finally gets|ships with|drops|improves
			longer battery life|a brighter screen|encrypted backups|wireless charging|a sharper camera|offline sync|stricter privacy settings|a redesigned keyboard`,
		second: `Developers|Beta testers|Phone owners|App makers|Laptop users|Software engineers
			found a bug|can download the update|complain of battery drain|like the interface|must install a patch|noticed the app crashing
			on older devices|in the app store|after the software upgrade|on every phone|in the beta version|after a reboot|in the software|since the update|within the app`,
	},
	{
		name: "health", words: "hospital doctors patients vaccine nurses", hashtags: "health|medicine|hospital",
		lead: `Doctors|Hospital nurses|Family doctors|Surgeons|Health workers|Cancer specialists|Nurses|Pharmacists
			recommend|begin offering|urge|question|expand|are trialling
			the flu vaccine|yearly cancer screening|a diabetes treatment|blood pressure checks|a vaccine booster|a cheaper heart drug|physical therapy
			for older patients|at the hospital|for pregnant patients|in walk-in clinics|on hospital wards`,
		second: `Patients|Most patients|Chronic patients|People with symptoms|Those given the vaccine
			recovered sooner|had fewer infections|reported side effects|needed less medication|avoided surgery|spent less time in hospital
			in a clinical trial|according to doctors|with care from nurses|in a medical study|after one dose|following diagnosis`,
	},
	{
		name: "cooking", words: "recipe garlic oven sauce butter", hashtags: "recipe|cooking|dinner",
		lead: `An easy recipe for|Our favourite recipe for|How to cook|The chef's secret to|A quick dinner of|A vegetarian recipe for|A comforting bowl of
			roast potatoes|creamy pasta|lentil soup|baked aubergine|mushroom risotto|spicy noodles|crispy tofu|stuffed peppers
			with garlic butter|in tomato sauce|with lemon and herbs|straight from the oven|with cheese sauce|with ginger and garlic|with brown butter`,
		second: `Chop the onions,|Melt the butter,|Crush the garlic,|Preheat the oven,|Whisk the sauce,|Warm some olive oil,
			stir in the flour|sprinkle with salt|toss with basil|pour over the sauce|fold in the cream|follow the recipe|thicken the sauce|add a spoonful of honey
			and bake until golden|and simmer gently|and serve with bread|and finish in the oven|and taste as you go`,
	},
	{
		name: "film", words: "film director cinema actor sequel", hashtags: "film|cinema|movies",
		lead: `The director's debut film|A superhero sequel|An animated film|A low-budget thriller|The romantic comedy|A horror sequel|The documentary film|A costume drama
			tops the box office|wins the jury prize|flops at the cinema|gets a first trailer|premieres|fills every cinema|earns an award nomination
			despite mixed reviews|to rave reviews|thanks to its lead actor|after months of reshoots|with an unknown cast`,
		second: `The director|The lead actor|The studio|A supporting actor|The screenwriter|The film's producer
			hints at a sequel|rewrote the script|cut the final scene|thanked cinema audiences|shrugged off the critics|is casting a remake
			at the premiere|on the red carpet|during filming|after the screening|in a movie magazine`,
	},
	{
		name: "transport", words: "train commuters bus station delays", hashtags: "transport|commute|rail",
		lead: `A signal fault|Track maintenance|A broken-down train|A bus drivers' strike|The revised timetable|Rush hour traffic|A stalled tram|Roadworks congestion
			causes long delays|strands commuters|cancels train services|diverts the bus route|slows journeys|means more delays
			at the central station|on the airport line|on the ring road|at the bus station|on suburban railways|near the motorway junction`,
		second: `Commuters|Rail passengers|Bus passengers|Weary commuters|Ticket holders|Travellers
			can claim a refund|queued on the platform|should take a replacement bus|waited for the next train|grumbled about fares|squeezed into carriages
			at the station|as delays mounted|during the commute|until services resume|at the terminus`,
	},
	{
		name: "music", words: "album band concert singer guitar", hashtags: "music|concert|newalbum",
		lead: `The indie band|A folk singer|The jazz trio|A reunited rock band|The pop singer|A young rapper|The punk band|A blues guitarist
			releases|records|announces|performs|previews|remasters
			an acoustic album|a live concert album|a surprise single|a double album|twelve love songs|a guitar ballad
			on vinyl|before a world tour|at a sold-out concert|for the summer festival|with a full orchestra`,
		second: `The singer|The drummer|The band|The bassist|The songwriter
			played a guitar solo|sang the chorus twice|wrote the lyrics|swapped piano for guitar|hummed the melody
			for the encore|on stage|at the concert|on the album|at a tiny gig|for the charts`,
	},
	{
		name: "schools", words: "students teachers school exam university", hashtags: "education|school|students",
		lead: `Teachers|Primary school teachers|University lecturers|Students|Secondary school pupils|Head teachers|University students|Parents
			welcome|protest against|prepare for|struggle with|ask for help with|petition over
			the maths exam|larger classes|the reading curriculum|rising tuition fees|a shorter school term|weekend homework|stricter exam marking`,
		second: `The school|The university|The college|Each classroom|The education board
			will hire more teachers|offers scholarships|adds evening lessons|published exam grades|is lending textbooks|opens its library
			for students|next semester|on campus|before graduation|for first-year students|to support learning`,
	},
	{
		name: "gardening", words: "garden seeds soil compost plant", hashtags: "gardening|garden|allotment",
		lead: `Time to plant|How to grow|Where to plant|A beginner's guide to|Gardeners swear by|Make room for
			tulip bulbs|sunflower seeds|climbing roses|dwarf apple trees|wildflower seeds|lavender cuttings|hardy ferns|sweet pea seedlings
			in a shady garden|in clay soil|in raised beds|in pots of compost|in the greenhouse|along a garden fence|in sandy soil`,
		second: `Dig in compost|Loosen the soil|Sow the seeds thinly|Prune dead stems|Pull the weeds|Mulch with compost
			and water the roots|and watch for slugs|and feed each plant|and rake the lawn|and trim the hedge|and tidy the garden|and turn the compost|and label the seeds
			for spring flowers|to bring bees to the garden|before the buds open|for a longer bloom|to keep the soil moist|while the soil is damp|all over the garden`,
	},
}
