package namemodel

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

const threshold = 0.3

var unmark = strings.NewReplacer("«", "", "»", "").Replace

// check takes texts in which « and » enclose what find must return.
func check(t *testing.T, find func(text string) []Span, samples ...string) {
	t.Helper()
	for _, want := range samples {
		got := unmark(want)
		for _, s := range slices.Backward(find(got)) {
			got = got[:s.Start] + "«" + got[s.Start:s.End] + "»" + got[s.End:]
		}
		if got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

func names(text string) []Span     { return Names(nil, text, threshold) }
func addresses(text string) []Span { return Addresses(nil, text) }

func TestEnglishNames(t *testing.T) {
	check(t, names,
		"How much did «Frank Harris» spend?",
		"how much did «frank harris» spend",
		"REFUND APPROVED BY «MARIA GONZALEZ»",
		"Hi «Priya»,\nthe parcel left today.\n\nThanks,\n«Tom»",
		"«Ingrid Halvorsen»'s order is late.",
		"I spoke with «Kenji Watanabe» and «Chen Yi-Ting».",
		"It was signed by «Ludwig van der Berg» and «Sean O'Brien».",
		"A letter from «Harold Finch Jr».",
		"42,«Amara Okafor»,Lagos,1200",
		"«Claude Dubois» called.",
	)
}

func TestJapaneseNames(t *testing.T) {
	check(t, names,
		"昨日、«中村彩香»が来店しました。",
		"この件は«長谷川»までご連絡ください。",
		"«マイケル・ジョンソン»が来日した。",
		"振込人は«ヤマダ タロウ»です。",
		"«Kenji Watanabe»さんに確認します。",
	)
}

func TestChineseNames(t *testing.T) {
	check(t, names,
		"請問«黃志明»花了多少錢?",
		"我昨天跟«歐陽雅婷»開會。",
		"«約翰·史密斯»表示同意。",
		"«王媽媽»您好,包裹到了。",
	)
}

func TestWhatIsNoNameStays(t *testing.T) {
	check(t, names,
		"Morgan Stanley reported record profits.",
		"We flew from Houston to San Diego in April.",
		"Will you mark the invoice as paid?",
		"Restart Jenkins, then upgrade Kafka.",
		"Claude Code asks Claude to edit the file.",
		"maxRetries = defaultTimeout * frank_count",
		"Annual_Report_2021.pdf",
		"株式会社山田製作所の請求書を確認しました。",
		"氏名:",
		"台北市的會議改到下週。",
	)
}

func TestNamesInFileNames(t *testing.T) {
	check(t, names,
		"Attached: «maria_gonzalez»_resume.pdf",
		"/scans/Invoice-«Frank-Harris»-2021.PDF",
		"履歴書_«山田太郎».docx",
	)
}

func TestADoubtfulWordStaysIfItRepeatsALikelyName(t *testing.T) {
	const text = "Hope Adeyemi, Hope, Faith"
	spans := []Span{{End: 12, Probability: 0.9}, {Start: 14, End: 18, Probability: 0.1}, {Start: 20, End: 25, Probability: 0.1}}
	check(t, func(string) []Span { return keepLikely(spans, text, threshold) }, "«Hope Adeyemi», «Hope», Faith")
}

func TestAddresses(t *testing.T) {
	check(t, addresses,
		"Deliver it to «221B Baker Street, London NW1 6XE» by noon.",
		"She lives at «Villacher Straße 89, Graz».",
		"«1600 Elm Ave, Apt. 4\nSpringfield, IL 62704»",
		"send it to «12 baker street» please",
		"«USS Enterprise\nFPO AE 09543»",
		"The shop is in «Acquapendente 01021».",
		"They met in Heidelberg 1936.",
		"会場は«六本木6-10-1»です。",
		"Chapter 12 Error Handling",
		"It took 3 hours on the road.",
	)
}

func FuzzSpansAreOrderedAndWhole(f *testing.F) {
	for _, seed := range []string{
		"", "Frank Harris II, 12 Elm St.", "a_b.pdf é_É.PDF", "山田 太郎さん、約翰·史密斯二世", "·林·", "APO AE 09543", "六本木6-10-1",
		strings.Repeat("Ann Lee ", 300), strings.Repeat("林", 2000), strings.Repeat("1 ", 300),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		for _, spans := range [][]Span{names(text), addresses(text)} {
			end := 0
			for _, s := range spans {
				if s.Start < end || s.Start >= s.End || s.End > len(text) || !utf8.ValidString(text[s.Start:s.End]) {
					t.Fatalf("%+v in %q", spans, text)
				}
				end = s.End
			}
		}
	})
}

func TestTheDataFitsItsBudget(t *testing.T) {
	size := 0
	for _, language := range Languages() {
		size += len(language.Lexicon) + len(language.Weights)
	}
	if size > 4_800_000 {
		t.Errorf("the lexicons and weights take %d bytes", size)
	}
}
