package scan

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/redactkit/redactkit/redact/internal/namemodel"
)

// The commonest surnames. One of these shows where a name starts in a run of
// kanji; a name need not have one.
var japaneseSurnames = sync.OnceValue(func() map[string]bool {
	return wordSet(`佐藤 鈴木 高橋 髙橋 田中 伊藤 渡辺 渡邊 渡邉 渡部 山本 中村 小林 加藤 吉田 山田 佐々木 山口 松本 井上 木村 林 斎藤 斉藤 齋藤 齊藤
	清水 山崎 山﨑 森 池田 橋本 阿部 安部 安倍 石川 山下 中島 石井 小川 前田 岡田 長谷川 藤田 後藤 近藤 村上 遠藤 青木 坂本 福田 太田 西村 藤井
	金子 岡本 藤原 中野 三浦 原田 中川 松田 竹内 小野 田村 中山 和田 石田 森田 上田 原 内田 柴田 酒井 宮崎 横山 高木 安藤 宮本 大野 小島 谷口
	今井 工藤 高田 増田 丸山 杉山 村田 大塚 新井 小山 平野 藤本 河野 上野 野口 武田 松井 千葉 岩崎 菅原 木下 久保 佐野 野村 松尾 市川 菊地
	杉本 古川 大西 島田 水野 桜井 櫻井 高野 吉川 山内 西田 飯田 菊池 西川 小松 北村 安田 五十嵐 川口 平田 関 中田 久保田 服部 東 岩田 土屋
	川崎 福島 本田 辻 樋口 秋山 田口 永井 山中 中西 吉村 川上 石原 大橋 松岡 馬場 浜田 濱田 森本 星野 矢野 浅野 大久保 松下 吉岡 小池 野田
	荒木 大谷 内藤 松浦 熊谷 黒田 尾崎 永田 川村 望月 田辺 松村 荒井 堀 大島 平井 早川 菅野 栗原 西山 広瀬 横田 石橋 岩本 萩原 片山 関口 宮田
	大石 本間 高山 須藤 岡崎 小田 吉野 鎌田 伊東 上原 篠原 小西 松原 福井 古賀 成田 大森 小泉 南 奥村 内山 沢田 澤田 川島 桑原 三宅 片岡 富田
	杉浦 岡 八木 奥田 小沢 小澤 松永 北川 河合 平山 関根 牧野 白石 今村 寺田 青山 中尾 小倉 上村 岡村 足立 坂口 天野 多田 佐久間 根本 豊田
	田島 飯塚 角田 村山 武藤 西 白井 竹田 宮下 塚本 児玉 坂井 森下 神田 田原 松山 竹中 中井 堀内 野崎 神谷 畠山 安達 浅井 村松 小笠原 三上
	岩井 水谷 中沢 大川 堀田 山根 金井 河村 森山 岡部 榊原 前川 稲垣 大木 松崎 長田 若林 飯島 谷 大沢 石塚 堀江 田代 中嶋 江口 岸本 荒川
	西尾 細川 本多 森川 金田 岡野 今野 戸田 稲葉 津田 土井 三好 中原 星 落合 町田 山岸 久野 長谷部 日下部 磯部 園部 矢部 南部 葛西 比嘉 金城 大城 宮城`)
})

// notJapaneseNames end a word that takes an honorific without being a name.
var notJapaneseNames = strings.Fields(`皆 客 者 員 主 社 店 屋 師 士 家族 各位 先方 相手 担当 関係 会員 生徒 学生 子供 赤 奥 旦那 息子 娘 嫁 父 母 兄 姉 弟 妹 孫 叔父 叔母
	神 王 殿 姫 嬢 仏 貴 仕 同 多 模 異 一 各 有 態 何 左 如 無 逆 今 苦労 愁傷 馳走 世話 陰 蔭 疲 本人 法人 個人 企業 業者 会 院 校 所 局 課 室 係 長 両親 御 彼 某 諸 源 摂 華
	ユーザー ユーザ メンバー スタッフ オーナー ゲスト パートナー ドライバー エンジニア プログラマ クライアント ママ パパ サンタ コンパイラ`)

var roleEndings = "社部課室係長者員店局"

func isKanji(r rune) bool {
	return r >= 0x4e00 && r <= 0x9fff || r > 0x3000 && unicode.Is(unicode.Han, r)
}

// surnameStart finds the first listed surname that leaves room for no more than a given name.
func surnameStart(name string) (at int, found bool) {
	for at := range name {
		rest := name[at:]
		for length := 9; length >= 3; length -= 3 {
			if length > len(rest) || !japaneseSurnames()[rest[:length]] {
				continue
			}
			given := strings.TrimSpace(rest[length:])
			first, _ := utf8.DecodeRuneInString(given)
			count := utf8.RuneCountInString(given)
			// A surname of one kanji is too often the start or end of another word.
			if (count <= 3 || count <= 5 && !isKanji(first)) && (length > 3 || at == 0 && count != 1) {
				return at, true
			}
		}
	}
	return 0, false
}

// japaneseSurname wants a name that starts with a listed surname.
func japaneseSurname(text string, start, end int) (int, int) {
	end = beforeHonorific(text, start, end)
	at, found := surnameStart(text[start:end])
	name := text[start+at : end]
	isPlace := hasAnySuffix(name, "県", "市", "町", "区", "駅", "店", "社", "業", "所", "行", "院")
	return keepIf(found && !isPlace && !hasParticle(name), start+at, end)
}

// japaneseRareSurname wants a whole run of kanji that is a surname, in a sentence that is not Chinese.
func japaneseRareSurname(text string, start, end int) (int, int) {
	previous, _ := utf8.DecodeLastRuneInString(text[:start])
	isJapanese := hasKana(before(text, start, 12)) || hasKana(text[end:min(end+18, len(text))])
	return keepIf(isJapanese && !isKanji(previous) && namemodel.IsJapaneseSurname(text[start:end]), start, end)
}

func hasParticle(name string) bool {
	kana := strings.IndexFunc(name, func(r rune) bool { return unicode.Is(unicode.Hiragana, r) })
	return kana >= 0 && (len(name)-kana < 6 || hasAnyPrefix(name[kana:], "の", "は", "が", "を", "に", "から", "さん", "たく", "みなさ") && !hasAnyPrefix(name[kana:], "のぞみ", "のり", "はる", "はな", "はじめ", "のぶ"))
}

// japaneseName is for what stands before an honorific.
func japaneseName(text string, start, end int) (int, int) {
	if hasAnyPrefix(text[end:], "殿堂") {
		return start, start
	}
	if from, to := japaneseSurname(text, start, end); from < to {
		return from, to
	}
	name := text[start:end]
	if hasAnySuffix(name, notJapaneseNames...) || hasKana(name) || namemodel.IsOnlyJapaneseWord(name) {
		return start, start
	}
	// Drop a company or a department, unless a surname of one kanji would be all that is left.
	if cut := strings.LastIndexAny(name, roleEndings); cut >= 6 && len(strings.TrimSpace(name[cut+3:])) >= 6 {
		name = strings.TrimSpace(name[cut+3:])
	}
	if head, tail, spaced := strings.Cut(name, " "); spaced {
		first, _ := utf8.DecodeRuneInString(head)
		next, _ := utf8.DecodeRuneInString(tail)
		if isKanji(first) != isKanji(next) || isKanji(first) && len(head) > 9 {
			name = tail
		}
	}
	// In Chinese these are parts of words, and a name has no more than six kanji.
	first, _ := utf8.DecodeRuneInString(name)
	weak := !hasAnyPrefix(strings.TrimPrefix(text[end:], " "), "さん", "様", "さま", "くん", "ちゃん", "と申します")
	count := utf8.RuneCountInString(name)
	return keepIf(count >= 2 && (count <= 7 || !isKanji(first)) && (!weak || hasKana(text[end:min(end+9, len(text))])), end-len(name), end)
}

func hasKana(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return unicode.Is(unicode.Hiragana, r) })
}

var honorifics = []string{"様", "さん", "さま", "くん", "ちゃん", "殿", "氏", "です", "でございます", "部長", "課長", "社長", "先生", "と申します", "より", "から", "まで", "宛"}

// beforeHonorific returns where a name ends, if an honorific ends its range.
func beforeHonorific(text string, start, end int) int {
	for _, word := range honorifics {
		cut := strings.LastIndex(text[start:end], word)
		// In 営業部長山田 the title comes first.
		if _, nameFollows := surnameStart(text[min(start+cut+len(word), end):end]); cut > 0 && !nameFollows {
			end = start + cut
		}
	}
	return end
}

// mayHoldSurname is a cheap test that saves finding a match's value group.
func mayHoldSurname(match string) bool {
	for at, r := range match {
		if r >= 0x3400 && r < 0x10000 && (japaneseSurnames()[match[at:at+3]] || japaneseSurnames()[match[at:min(at+6, len(match))]] || japaneseSurnames()[match[at:min(at+9, len(match))]]) {
			return true
		}
	}
	return false
}

// nextLabels follow 氏名 in the header of a table or a list of what to fill in.
var nextLabels = strings.Fields("住所 電話 年齢 性別 所属 部署 役職 生年 メール 連絡先 フリガナ ふりがな 備考 続柄 欄 必須 入力 記入 変更")

// japaneseLabelled is for what follows a label: it drops an honorific, a
// department before the name, and the next label after it.
func japaneseLabelled(text string, start, end int) (int, int) {
	if byteAt(text, end) == ':' {
		end = start + max(strings.LastIndexByte(text[start:end], ' '), 0)
	}
	end = beforeHonorific(text, start, end)
	name := strings.TrimSpace(text[start:end])
	end = start + len(name)
	if head, tail, spaced := strings.Cut(name, " "); spaced && len(head) >= 9 && strings.Contains(roleEndings, head[len(head)-3:]) && !japaneseSurnames()[head] {
		name = tail
	}
	if kana := strings.IndexAny(name, "はがをにのでとへ"); kana > 0 && hasParticle(name) {
		name, end = name[:kana], end-len(name)+kana
	}
	isGroup := len(name) > 9 && hasAnySuffix(name, "部", "課", "社", "室", "係", "チーム", "センター") || hasAnySuffix(name, "営業部", "総務部", "開発部", "経理部", "人事部", "未定")
	return keepIf(!isGroup && !hasAnyPrefix(name, nextLabels...) && !isPlaceholder(name), end-len(name), end)
}

// japaneseAddress starts an address at its prefecture, or after the word that introduces it.
func japaneseAddress(text string, start, end int) (int, int) {
	if strings.HasPrefix(text[start:], "所") && hasAnySuffix(text[:start], "住") {
		start += len("所")
	}
	head := text[start:end]
	if unit := strings.IndexAny(head[min(3, len(head)):], "県府都道市区郡"); unit >= 0 {
		head = head[:unit+3]
	}
	for _, lead := range []string{"住所", "所在地", "本社", "自宅", "送付先", "配送先", "届け先", "請求先", "勤務先"} {
		if cut := strings.LastIndex(head, lead); cut >= 0 {
			start, head = start+cut+len(lead), head[cut+len(lead):]
		}
	}
	return start, start + len(strings.TrimRight(text[start:end], " "))
}

// notCount turns down a range whose last number counts something, as in 山下町120世帯.
func notCount(text string, start, end int) (int, int) {
	return keepIf(!hasAnyPrefix(text[end:], "人", "名", "件", "年", "世帯", "戸", "万", "円", "店", "周年", "%"), start, end)
}
