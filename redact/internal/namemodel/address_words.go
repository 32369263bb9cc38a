package namemodel

import "strings"

// A streetRole is what a word may do in an address. A word may have several.
type streetRole uint16

const (
	kindPlain   streetRole = 1 << iota // follows the name, and is enough to make it a street's
	kindPoetic                         // follows the name, but ends many other names too
	kindBefore                         // comes before the name
	kindAfter                          // comes between the name and the number
	kindShort                          // may have a dot
	kindUnit                           // comes before the number of a flat
	wordEnglish                        // has another common meaning
	wordJoining
	wordPreposition
	wordAnnouncing
	wordMonth
	wordMeasure
	wordForcesOffice
	wordForcesUnit
)

var streetWords = func() map[uint64]streetRole {
	roles := map[uint64]streetRole{}
	for role, words := range map[streetRole]string{
		kindPlain: `street st avenue ave road rd boulevard blvd lane ln drive dr terrace crescent parkway pkwy highway
			hwy plaza sq ct pl turnpike expressway causeway mews esplanade`,
		kindPoetic: `way close court place square circle trail grove gardens park hill heights ridge row walk alley loop
			crossing parade quay wharf green rise vale meadow meadows creek pike broadway gate`,
		kindBefore: `rue avenue boulevard bd chemin quai impasse allée cours via viale vicolo piazza piazzale corso strada
			calle carrer avenida avda av paseo plaza camino carretera rua travessa praça alameda estrada largo ul ulica
			aleja jalan jl ул улица οδός λεωφόρος`,
		kindAfter: `strasse straße str gasse weg platz allee ring damm ufer straat laan baan plein utca u út útja tér krt
			rkp väg vägen gata gatan vei veg vej gade allé tee tie katu terrasse ulica cesta sokak caddesi kapu põik`,
		kindShort:       `st ave rd blvd ln dr sq ct pl str av avda bd ul u jl krt rkp ул apt ste`,
		kindUnit:        `apt apartment suite ste flat unit floor room`,
		wordEnglish:     `via ring tie tee u av bd drive lane dr st ct pl ln sq rd highway largo avenue plaza`,
		wordJoining:     `de del della dei di da do dos das du des la le el los las van von der den am an im nad z na upon`,
		wordPreposition: `at on in to from`,
		wordAnnouncing: `address addresses live lives lived living reside resides residing located moved office offices
			ship shipped deliver delivered meet station stop`,
		wordMonth: `january february march april may june july august september october november december jan feb mar
			apr jun jul aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday`,
		wordForcesOffice: `apo fpo dpo`,
		wordForcesUnit:   `psc cmr unit uss usns usnv uscgc`,
		wordMeasure:      `mile miles km kilometres metres meters feet minute minutes hours days weeks months years bytes ms`,
	} {
		for word := range strings.FieldsSeq(words) {
			roles[Hash(word)] |= role
		}
	}
	return roles
}()

// streetEndings are the kinds of street that German, Dutch and the Nordic languages join to the name.
var streetEndings = strings.Fields(`strasse straße gasse weg platz allee damm straat laan gracht kade dreef plein steeg
	gatan gata vägen gränd veien vegen vej gade stræde vænget katu ntie kuja stræti straeti braut vegur`)

func hasStreetEnding(word string) bool {
	if len(word) < 7 {
		return false
	}
	for _, ending := range streetEndings {
		if word[len(word)-1] == ending[len(ending)-1] && len(word) >= len(ending)+3 && strings.HasSuffix(word, ending) {
			return true
		}
	}
	return false
}
