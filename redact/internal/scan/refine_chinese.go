package scan

import (
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	chineseSurnames = "陳林黃張李王吳劉蔡楊許鄭謝洪郭邱曾廖賴徐周葉蘇莊呂江何蕭羅高潘簡朱鍾游彭詹胡施沈余盧梁趙顏柯翁魏孫戴范方宋鄧杜傅侯曹薛丁卓阮馬董温溫唐藍石蔣古紀姚連馮歐程湯田康姜白汪鄒尤巫鐘黎涂龔嚴韓袁金童陸夏柳凃邵錢伍倪于譚駱熊任甘秦顧毛章史官萬俞雷粘饒闕凌崔尹孔辛武辜陶段龍韋葛池孟褚殷麥賀賈莫文管關向包丘梅華利裴樊房全佘左花魯安鮑郝穆塗邢蒲成谷常閻練盛鄔耿聶符申祝繆陽解曲岳齊應單舒畢喬龎翟牛鄞留季覃卜項喻商滕焦車虞苗戚牟雲巴艾藺陈黄张吴刘杨许郑谢赵孙"
	// givenCharacters are those that most given names are made of.
	givenCharacters = "家志俊建文明宗冠承柏彥宇廷豪宏偉傑翰瑋哲維銘智信仁義德國榮華正忠永世嘉育政昱凱威士崇振啟耀聖裕泰昌隆福進順清水金木龍雄輝峰鴻賢良成昇祥瑞慶源生興達強勇軍平安東中大小子宥品恩睿辰軒霖勳鈞均佑祐元博浩皓翔鵬毅弘立健康揚逸奕韋禹書學孟益富貴彬斌民和光天一鋒松堯倫杰緯儒賓誠聰茂坤旺吉雅怡婷淑美惠芬玲麗秀佳欣君慧如娟琪萍芳珍玉英梅月雪琴鳳蘭珠香貞真儀宜靜思詩婉郁筱雯涵瑜珊琳蓉萱晴妤彤語詠羽芸筠瑄潔穎庭亭依心舒佩珮姿茹瑩燕紅霞嬌敏素碧秋春瓊翠綺菁蕙鈺馨薇芷若曉湘媛妍柔璇琬莉娜蓁臻瑤岑慈伶盈采巧以之育阿"
	// functionCharacters end a name, since they are never part of one.
	functionCharacters = "的了是在就跟與及或嗎呢吧啊喔呀哦想要請說會有沒不也都還很把被讓給這那我你您他她們於為對從到已該個些麼裡嘛啦"
)

var compoundSurnames = strings.Fields("歐陽 司馬 司徒 上官 諸葛 張簡 范姜 東方 夏侯 皇甫 尉遲 公孫 慕容 端木 令狐 周黃 張廖")

var chineseTitles = strings.Fields("先生 小姐 女士 太太 經理 醫師 醫生 老師 同學 主任 專員 律師 教授")

var notChineseNames = sync.OnceValue(func() map[string]bool {
	return wordSet(`高雄 高中 高手 高興 高級 方法 方便 方式 方面 方案 程式 程序 任何 任務 許多 常見 常常 管理 房東 房客 房屋 顧客 顧問 白天 黃金 周末 金額 金融 金門 文件 文字
	何時 單位 單身 應該 應徵 成功 成員 成年 安全 全部 全家 全職 全國 商品 商家 車主 車子 包裹 連絡 連結 簡單 關於 關係 向上 利用 解決 馬上 花蓮 雲林 苗栗 官方 謝謝 曾經 尤其
	嚴重 陸續 留學 練習 項目 符合 申請 華人 游泳 施工 紀錄 溫度 范圍 左右 段落 章節 史上 萬一 曲線 季度 林業 田徑 童年 武器 雷同 康復 夏天 毛病 錢包 石頭 古代 江湖`)
})

// splitChinese returns the lengths in bytes of the surname that starts s, and
// of the given name that could follow it.
func splitChinese(s string) (surname, given int) {
	first, size := utf8.DecodeRuneInString(s)
	switch {
	case hasAnyPrefix(s, compoundSurnames...):
		surname = 6
	case size == 3 && strings.ContainsRune(chineseSurnames, first):
		surname = 3
	default:
		return 0, 0
	}
	for given < 6 && !hasAnyPrefix(s[surname+given:], chineseTitles...) {
		r, size := utf8.DecodeRuneInString(s[surname+given:])
		if size != 3 || !isKanji(r) || strings.ContainsRune(functionCharacters, r) {
			break
		}
		given += 3
	}
	return surname, given
}

func usualGivenName(given string) bool {
	return !strings.ContainsFunc(given, func(r rune) bool { return !strings.ContainsRune(givenCharacters, r) })
}

func isChineseWord(name string) bool {
	return len(name) >= 6 && notChineseNames()[name[:6]] && (len(name) == 6 || !usualGivenName(name[3:]))
}

// chineseName is for what follows a label that promises a name.
func chineseName(text string, start, _ int) (int, int) {
	surname, given := splitChinese(text[start:])
	end := start + surname + given
	return keepIf(surname > 0 && !isChineseWord(text[start:end]) && (given > 0 || hasAnyPrefix(text[end:], chineseTitles...)), start, end)
}

// chineseAlone is for a weak cue, such as 我是: the name must end its phrase.
func chineseAlone(text string, start, end int) (int, int) {
	from, to := chineseName(text, start, end)
	if next, _ := utf8.DecodeRuneInString(text[to:]); from < to && (!isKanji(next) || next == '的') && !hasAnySuffix(text[from:to], "人", "員", "師", "者", "商", "部", "處", "司") {
		return from, to
	}
	return chineseLikely(text, start, end)
}

// chineseLikely is for the weakest cues: the name must be a usual one of three characters.
func chineseLikely(text string, start, _ int) (int, int) {
	surname, given := splitChinese(text[start:])
	end := start + surname + given
	const common = 3 * 100 // bytes of chineseSurnames
	return keepIf(given == 6 && usualGivenName(text[start+surname:end]) && !notChineseNames()[text[start:start+6]] &&
		(surname > 3 || strings.Contains(chineseSurnames[:common], text[start:start+3])), start, end)
}

// chineseTitled finds the name at the end of the characters before a title.
func chineseTitled(text string, start, end int) (int, int) {
	personal := hasAnyPrefix(text[end:], "先生", "小姐", "女士", "太太")
	for at := range text[start:end] {
		name := text[start+at : end]
		surname, given := splitChinese(name)
		switch {
		case surname == 0 || surname+given != len(name) || isChineseWord(name):
		case given == 0 && (personal || strings.Contains(chineseSurnames[:3*60], name)), given > 0 && usualGivenName(name[surname:]):
			return start + at, end
		case personal && given > 0 && (at == 0 || strings.Contains(chineseSurnames[:3*40], name[:3])) && !hasAnySuffix(name, "東", "察", "機", "位", "闆", "服", "台", "檯"):
			return start + at, end
		}
	}
	return start, start
}

// chineseAddress starts an address without a city after the word that leads up to it.
func chineseAddress(text string, start, end int) (int, int) {
	road := strings.IndexAny(text[start:end], "路街道村里區鄉鎮")
	if cut := strings.LastIndexAny(text[start:start+max(road, 0)], "到在是至於為址住往去的寫填"); cut >= 0 {
		start += cut + 3
	}
	return start, end
}

// cjkPlace is for what follows an address label: it wants a place, and stops where the sentence goes on.
func cjkPlace(text string, start, end int) (int, int) {
	for _, word := range []string{"です", "まで", "に送", "へ", "を", "請", "謝謝"} {
		if cut := strings.Index(text[start:end], word); cut >= 0 {
			end = start + cut
		}
	}
	return keepIf(strings.ContainsAny(text[start:end], "市区區町村郡鄉鎮路街丁番號"), start, end)
}
