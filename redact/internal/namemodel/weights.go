package namemodel

// Weights gives each feature its share of a candidate's score. It has [Slots] pairs of bytes: a check that says which
// feature owns the slot, and that feature's signed weight in units of [WeightUnit].
type Weights string

// The layout of [Weights].
const (
	Slots      = 1 << 18
	WeightUnit = 1.0 / 32
)

// A Feature is the hash of one fact about a candidate, such as the word before it. It is below [FeatureCount].
type Feature uint32

// FeatureCount is the number of distinct features.
const FeatureCount = Slots << 8

// Slot returns the index of the feature's pair in [Weights].
func (f Feature) Slot() int { return int(f >> 8) }

// Check tells the feature from the others that share its slot.
func (f Feature) Check() byte { return byte(f) }

// score returns the log-odds that a candidate with these features is a name.
func (w Weights) score(features []Feature) float64 {
	sum := 0
	for _, f := range features {
		pair := w[2*f.Slot() : 2*f.Slot()+2]
		weight := int(int8(pair[1]))
		if pair[0] != f.Check() {
			weight = 0
		}
		sum += weight
	}
	return float64(sum) * WeightUnit
}

// A featureList collects features. The first argument of add numbers the kind of fact, and the others are its values.
// A change to any of them needs new weights.
type featureList []Feature

func (l *featureList) add(kind, a, b uint64) {
	hash := ((kind*goldenRatio^a)*0xff51afd7ed558ccd ^ b) * 0xc4ceb9fe1a85ec53
	*l = append(*l, Feature(hash>>38))
}

// pack joins values of up to eight bits each.
func pack(values ...int) uint64 {
	packed := uint64(1)
	for _, value := range values {
		packed = packed<<8 | uint64(uint8(value))
	}
	return packed
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}
