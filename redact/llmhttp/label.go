package llmhttp

import (
	"slices"
	"strings"
)

// A class is a group of categories that share a label.
type class struct {
	japanese, english string
	categories        []string
}

var (
	personalInfo = class{"[個人情報]", "[PERSONAL_INFO]", nil}
	credential   = class{"[認証情報]", "[CREDENTIAL]", []string{
		"JWT", "COOKIE", "PASSWORD", "SECRET", "GITLAB_PAT", "GOOGLE_OAUTH", "SLACK_WEBHOOK",
	}}

	classes = []class{
		credential,
		{"[氏名]", "[NAME]", []string{"PERSON", "NAME"}},
		{"[電話番号]", "[PHONE]", []string{"PHONE", "JP_PHONE", "TW_MOBILE", "TW_LANDLINE"}},
		{"[メールアドレス]", "[EMAIL]", []string{"EMAIL"}},
		{"[住所]", "[ADDRESS]", []string{"ADDRESS", "JP_POSTCODE"}},
		{"[ID]", "[ID]", []string{
			"GOV_ID", "US_SSN", "TW_ID", "TW_NHI", "TW_PASSPORT", "TW_BIZ_ID",
			"JP_MY_NUMBER", "JP_LICENSE", "JP_PASSPORT", "JP_PENSION", "JP_INSURANCE", "JP_RESIDENCE",
		}},
		{"[カード番号]", "[CARD_NUMBER]", []string{"CREDIT_CARD"}},
		{"[業務機密]", "[CONFIDENTIAL]", []string{"CONFIDENTIAL"}},
	}
)

// classOf takes a category that no class lists for personal information, unless its name ends as a credential's does.
func classOf(category string) class {
	for _, c := range classes {
		if slices.Contains(c.categories, category) {
			return c
		}
	}
	for _, suffix := range []string{"_KEY", "_TOKEN", "_SECRET"} {
		if strings.HasSuffix(category, suffix) {
			return credential
		}
	}
	return personalInfo
}

// JapaneseLabel gives a category the label of its class, such as [氏名].
func JapaneseLabel(category string) string { return classOf(category).japanese }

// EnglishLabel gives a category the label of its class, such as [NAME].
func EnglishLabel(category string) string { return classOf(category).english }
