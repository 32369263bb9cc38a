package llmhttp

import (
	"slices"
	"strings"
)

// The nine classes, each with its Japanese and English label. A category of a
// user's own is personal information, unless its name ends as a credential's does.
var classes = []struct {
	japanese, english string
	categories        []string
}{
	{"[個人情報]", "[PERSONAL_INFO]", nil},
	{"[認証情報]", "[CREDENTIAL]", strings.Fields("JWT COOKIE PASSWORD SECRET GITLAB_PAT GOOGLE_OAUTH SLACK_WEBHOOK")},
	{"[氏名]", "[NAME]", strings.Fields("PERSON NAME")},
	{"[電話番号]", "[PHONE]", strings.Fields("PHONE JP_PHONE TW_MOBILE TW_LANDLINE")},
	{"[メールアドレス]", "[EMAIL]", strings.Fields("EMAIL")},
	{"[住所]", "[ADDRESS]", strings.Fields("ADDRESS JP_POSTCODE")},
	{"[ID]", "[ID]", strings.Fields("GOV_ID US_SSN TW_ID TW_NHI TW_PASSPORT TW_BIZ_ID JP_MY_NUMBER JP_LICENSE JP_PASSPORT JP_PENSION JP_INSURANCE JP_RESIDENCE")},
	{"[カード番号]", "[CARD_NUMBER]", strings.Fields("CREDIT_CARD")},
	{"[業務機密]", "[CONFIDENTIAL]", strings.Fields("CONFIDENTIAL")},
}

func classOf(category string) int {
	for i, class := range classes {
		if slices.Contains(class.categories, category) {
			return i
		}
	}
	if strings.HasSuffix(category, "_KEY") || strings.HasSuffix(category, "_TOKEN") || strings.HasSuffix(category, "_SECRET") {
		return 1
	}
	return 0
}

// JapaneseLabel gives a category the label of its class, such as [氏名].
func JapaneseLabel(category string) string { return classes[classOf(category)].japanese }

// EnglishLabel gives a category the label of its class, such as [NAME].
func EnglishLabel(category string) string { return classes[classOf(category)].english }
