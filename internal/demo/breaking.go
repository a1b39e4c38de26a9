package demo

var breaking = [...]script{
	{
		name: "volcano", words: "volcano ash lava eruption", hashtags: "volcano|eruption|%",
		lead: `The % volcano|The volcano above %|A sudden eruption at %|%'s dormant volcano|A second eruption near %|The crater of the % volcano
			spews ash|sends lava downhill|hurls rocks and ash|pours out lava|darkens the sky with ash|rumbles and smokes|opens a lava fissure
			as villagers flee|as sirens sound|forcing an evacuation|burying vineyards|grounding flights|shaking nearby farms`,
		second: `Geologists|Rescue crews|Evacuees|Islanders|Volcano observers|Helicopter pilots
			say the eruption is growing|are handing out masks|saw lava reach the harbour|measured fresh tremors|are shovelling ash|fear another eruption
			on the slopes|near the summit|outside the exclusion zone|at the shelters|beneath the plume`,
	},
	{
		name: "whale", words: "whale stranded beach tide", hashtags: "whale|savethewhale|%",
		lead: `A humpback whale|A young whale|An exhausted whale|A forty-tonne whale|A whale calf|An injured humpback
			lies stranded|is stranded|has washed up|is stuck|was spotted thrashing|is still breathing
			on % beach|on a sandbank off %|in the % estuary|below the % lighthouse|in the shallows at %|beside % pier`,
		second: `Volunteers|Marine biologists|Lifeboat crews|Divers|Vets|Surfers
			keep the whale wet|hope to refloat it|are digging a channel|brought pontoons|cut away fishing nets|have cordoned off the beach
			before high tide|as the tide turns|with buckets and towels|while its pod circles offshore|by torchlight`,
	},
	{
		name: "blackout", words: "blackout electricity substation grid", hashtags: "blackout|outage|%",
		lead: `A huge blackout|A substation blaze|A grid failure|An electricity outage|A blown transformer|A rolling blackout
			plunges % into darkness|leaves % without electricity|shuts down %|traps % residents in lifts|silences % factories|knocks out % streetlights
			for hours|without warning|from the docks to the suburbs|as generators sputter|as freezers thaw`,
		second: `Grid operators|Electricians|Utility crews|Shopkeepers|Firefighters|Neighbours
			are repairing the substation|hope to restore electricity|traced the blackout to a cable|are sharing candles|blame the overloaded grid|inspected the pylons
			street by street|in the dark|near the substation|as the blackout drags on|using backup generators`,
	},
	{
		name: "heist", words: "museum thieves painting stolen", hashtags: "heist|museum|%",
		lead: `Thieves|Masked thieves|Burglars dressed as cleaners|Two art thieves|Intruders|A gang of robbers
			have stolen|escape with|snatch|make off with|vanish with|carry away
			a priceless painting|a jewelled crown|a famous portrait|a seascape painting|a marble bust|an uninsured masterpiece
			from the % museum|from the % gallery|in a % museum heist|from a vault in %`,
		second: `Detectives|Police|Museum guards|Curators|Insurers|Witnesses
			found the empty frame|offer a reward for the painting|say the alarm was disabled|are hunting the thieves|think it was stolen to order|described a getaway van
			after the heist|behind the museum|under a smashed skylight|as fingerprints are checked|amid ransom rumours`,
	},
	{
		name: "comet", words: "comet astronomers telescope tail", hashtags: "comet|stargazing|%",
		lead: `A green comet|An uncharted comet|A dazzling comet|A comet with a forked tail|An icy interstellar visitor|The brightest comet in decades
			blazes|appears|is discovered|glows|streaks|is photographed
			over %|above the % observatory|through a telescope in %|on the % horizon|among the stars over %`,
		second: `Astronomers|Stargazers|Amateur astronomers|Astrophysicists|Skywatchers|Space agencies
			are plotting its orbit|say its tail is lengthening|aim every telescope at it|rule out a collision|watched the nucleus split|can see the comet unaided
			after dusk|as it nears the sun|with binoculars|from rooftops|before moonrise`,
	},
	{
		name: "shipwreck", words: "shipwreck treasure coins archaeologists", hashtags: "shipwreck|treasure|%",
		lead: `Archaeologists|Trawlermen|Salvage teams|Sonar surveyors|Underwater archaeologists|Dredgers
			uncover|raise|stumble on|locate|haul up|map
			a medieval shipwreck|a shipwreck full of coins|a sunken treasure galleon|chests of silver coins|a pirate shipwreck|cannons and treasure
			off %|in % bay|on the % reef|on the seabed near %`,
		second: `Historians|Archaeologists|Collectors|Conservators|Coastguards|Treasure hunters
			date the coins to a lost fleet|say the hull is intact|dispute who owns the treasure|are guarding the shipwreck|recovered the ship's bell|value the cargo at millions
			after four centuries|beneath the silt|despite murky currents|as looters gather|forty fathoms down`,
	},
}
