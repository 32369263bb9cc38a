// Package corpus makes the benchmarks' inputs. They are seeded, and hold about
// one sensitive value in each kilobyte.
package corpus

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

var (
	english = strings.Fields(`
		the of and to a in is that for it as was with be by on not this are or from at which but have an they were
		there been one all we their has would when if so no will more can out up about into than them only other new
		some could time these two may then first any now such like our over even most made after also did many
		before must through back years where much your way well down should because each just those people how too
		little state good very make world still own see work long get here between both life being under never day
		same another know while last might great old year off come since against go came right used take three
		request customer account payment invoice shipping warehouse quarterly meeting schedule release deployment
		database migration review approval budget forecast network storage address number password policy contract
		delivery support ticket response question example`)
	japanese = strings.Fields(`
		の は を に が と で から まで について 会議 資料 確認 予定 契約 請求 配送 在庫 顧客 対応
		報告 変更 開発 設計 品質 営業部 東京 今月 システム データ サーバー リリース スケジュール します
		しました ください です できます 必要があります お願いします 検討 結果 問題 方法 様々な 番号 住所`)
	chinese = strings.Fields(`
		的 了 是 在 和 我們 他們 這個 可以 需要 已經 因為 所以 如果 會議 資料 確認 時間 合約 發票
		出貨 庫存 客戶 處理 報告 修改 開發 設計 品質 系統 伺服器 版本 問題 方法 結果 公司 市場 台北
		下週 請問 謝謝 號碼 地址 服務 申請 說明 使用 提供`)
)

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func pick(r *rand.Rand, words []string) string { return words[r.IntN(len(words))] }

// sensitiveValue returns an email address, a phone number, an IP address or a card number.
func sensitiveValue(r *rand.Rand) string {
	switch n := r.IntN(1e6); n % 4 {
	case 0:
		return fmt.Sprintf("user%d@example.org", n)
	case 1:
		return fmt.Sprintf("090-%04d-%04d", n%1e4, n/100)
	case 2:
		return fmt.Sprintf("198.51.%d.%d", n%250, n/4000)
	}
	return "4111 1111 1111 1111"
}

// lines returns at least size bytes of lines, with a sensitive value after each kilobyte.
func lines(size int, line func(*rand.Rand) string) string {
	r := newRand()
	var out strings.Builder
	for planted := 0; out.Len() < size; {
		out.WriteString(line(r))
		if out.Len() > (planted+1)*1024 {
			out.WriteString(" " + sensitiveValue(r))
			planted++
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// Prose returns about size bytes of sentences: half in English, the rest in Japanese and Chinese.
func Prose(size int) string {
	return lines(size, func(r *rand.Rand) string {
		switch r.IntN(4) {
		case 2:
			return strings.Join(sentence(r, japanese, "、"), "") + "。"
		case 3:
			return strings.Join(sentence(r, chinese, "，"), "") + "。"
		}
		text := strings.Join(sentence(r, english, ","), " ")
		return strings.ToUpper(text[:1]) + text[1:] + "."
	})
}

// sentence returns 8 to 27 words of a vocabulary, with a comma after the middle one.
func sentence(r *rand.Rand, vocabulary []string, comma string) []string {
	words := make([]string, 8+r.IntN(20))
	for i := range words {
		words[i] = pick(r, vocabulary)
	}
	words[len(words)/2] += comma
	return words
}

// Logs returns about size bytes of log lines that are mostly digits.
func Logs(size int) string {
	return lines(size, func(r *rand.Rand) string {
		timestamp := fmt.Sprintf("2026-03-%02dT%02d:%02d:%02d.%03dZ",
			1+r.IntN(28), r.IntN(24), r.IntN(60), r.IntN(60), r.IntN(1000))
		message := fmt.Sprintf("[worker-%d] %s", r.IntN(16), pick(r, english))
		fields := fmt.Sprintf("id=%d ts=%d trace=%016x bytes=%d took=%.3fms status=200",
			r.IntN(1e9), 1760000000000+r.Int64N(1e9), r.Uint64(), r.IntN(1e6), r.Float64()*900)
		return timestamp + " INFO " + message + " " + fields
	})
}

// Rows returns a JSON table of count rows, in which three columns of eight are sensitive.
func Rows(count int) string {
	const format = `{"id":%d,"customer_name":"%s","email":"user%d@example.org","phone":"%s",` +
		`"city":"Osaka","total":%s,"paid":true,"note":"%s"}`
	r := newRand()
	ideograph := func() string { return string('一' + r.Int32N(2000)) }
	rows := make([]string, count)
	for i := range rows {
		name := ideograph() + ideograph() + ideograph()
		phone := fmt.Sprintf("090-%04d-%04d", r.IntN(1e4), r.IntN(1e4))
		total := fmt.Sprintf("%d.%02d", r.IntN(1e4), r.IntN(100))
		note := pick(r, english) + " " + pick(r, english) + " " + pick(r, english)
		rows[i] = fmt.Sprintf(format, i, name, i, phone, total, note)
	}
	return `{"rows":[` + strings.Join(rows, ",") + "]}"
}
