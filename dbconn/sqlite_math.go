//go:build cgo && !redactkit_nosqlite

package dbconn

import (
	"math"
	"strconv"
	"strings"
)

// The driver builds SQLite without its maths functions unless a build tag asks for them, and a
// library cannot set one. These stand in for them.
var (
	unaryMath = map[string]func(float64) float64{
		"sqrt": math.Sqrt, "exp": math.Exp, "ln": math.Log, "log": math.Log10, "log10": math.Log10, "log2": math.Log2,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
		"degrees": func(x float64) float64 { return x * 180 / math.Pi },
		"radians": func(x float64) float64 { return x * math.Pi / 180 },
	}
	roundingMath = map[string]func(float64) float64{
		"floor": math.Floor, "ceil": math.Ceil, "ceiling": math.Ceil, "trunc": math.Trunc,
	}
	binaryMath = map[string]func(x, y float64) float64{
		"pow": math.Pow, "power": math.Pow, "mod": math.Mod, "atan2": math.Atan2,
		"log": func(base, x float64) float64 { return math.Log(x) / math.Log(base) },
	}
)

func (l *sqLite) addMathFunctions() error {
	var err error
	add := func(name string, function any) {
		if err == nil {
			err = l.conn.RegisterFunc(name, function, true)
		}
	}
	add("pi", func() float64 { return math.Pi })
	for name, f := range unaryMath {
		add(name, func(x any) any { return finite(f(toFloat(x))) })
	}
	for name, f := range binaryMath {
		add(name, func(x, y any) any { return finite(f(toFloat(x), toFloat(y))) })
	}
	for name, f := range roundingMath {
		add(name, func(x any) any {
			if whole, ok := x.(int64); ok {
				return whole
			}
			return finite(f(toFloat(x)))
		})
	}
	return err
}

// toFloat returns NaN for what is not a number.
func toFloat(cell any) float64 {
	switch cell := cell.(type) {
	case int64:
		return float64(cell)
	case float64:
		return cell
	case string:
		if x, err := strconv.ParseFloat(strings.TrimSpace(cell), 64); err == nil {
			return x
		}
	}
	return math.NaN()
}

// finite returns NULL for a result that is not a number.
func finite(x float64) any {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return x
}
