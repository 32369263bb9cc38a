package scan

import "testing"

// Each sample passes its check, and fails it once its last digit is changed.
func TestChecksums(t *testing.T) {
	samples := map[string]string{
		"luhn": "79927398713", "card": "9792 0200 0000 0001", "iban": "GB82 WEST 1234 5698 7654 32",
		"base58check": "1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa", "tw_id": "A123456789", "tw_business_id": "04595257",
		"my_number": "123456789018", "au_abn": "51 824 753 556", "au_acn": "004 085 616", "au_tfn": "123 456 782",
		"br_cnpj": "11.222.333/0001-81", "br_cpf": "529.982.247-25", "ca_sin": "130-692-544",
		"cn_id": "11010519491231002X", "de_health": "A123456780", "de_pension": "15070649C103",
		"de_tax_id": "86095742719", "de_vat": "DE136695976", "es_id": "X1234567L", "fi_id": "131052-308T",
		"hk_id": "A123456(3)", "in_aadhaar": "2341 2341 2346", "in_gstin": "27AAPFU0939F1ZV",
		"it_fiscal_code": "RSSMRA85T10A562S", "it_vat": "00743110157", "kr_brn": "116-82-00276",
		"kr_rrn": "971013-9019902", "pl_pesel": "44051401359", "se_id": "19811228-9874", "sg_nric": "S1234567D",
		"th_id": "3-1006-00445-63-5", "tr_id": "17291716060", "uk_nhs": "943 476 5919", "us_aba": "021000021",
		"us_dea": "AB1234563", "us_npi": "1234567893", "za_id": "8001015009087",
	}
	// These two end in a digit that no check covers.
	unchecked := map[string][2]string{
		"us_ssn":      {"536-22-1847", "666-22-1847"},
		"au_medicare": {"2123 45670 1", "2123 45671 1"},
	}
	for name, sum := range checksums {
		good, bad := unchecked[name][0], unchecked[name][1]
		if sample, ok := samples[name]; ok {
			good, bad = sample, withLastDigitChanged(sample)
		}
		if !sum.valid(good) || sum.valid(bad) {
			t.Errorf("%s: %q passes: %t, and %q: %t", name, good, sum.valid(good), bad, sum.valid(bad))
		}
	}
}

func withLastDigitChanged(sample string) string {
	changed := []byte(sample)
	at := len(changed) - 1
	for !isDigit(changed[at]) {
		at--
	}
	changed[at] = '0' + (changed[at]-'0'+2)%10
	return string(changed)
}

// An operator's pattern can hand a check any text.
func FuzzChecksumsTakeAnyText(f *testing.F) {
	for _, seed := range []string{"", "X", "ZZZZZZZZZ", "00000000000000000X", "ÄÄÄÄÄ-1", "ZZZZZZZZZZZZZZZZ"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for name, sum := range checksums {
			if sum.valid(text) && len(alnums(text)) < 2 {
				t.Errorf("%s passes %q", name, text)
			}
		}
	})
}
