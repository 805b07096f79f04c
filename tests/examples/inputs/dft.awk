# Reads what `rappel run` prints for a transform of 64 complex numbers. It fails unless the second buffer is within 6 of
# the first one's DFT, divided by 64, as the definition gives it in floats: one unit for the roundings of each stage.
/^arg/ { buffer++; next }
{ gsub(/[][,]/, " "); re[buffer, count[buffer] + 0] = $1; im[buffer, count[buffer]++] = $2 }

function is_near(a, b) { return a - b <= 6 && b - a <= 6 }

END {
  for (k = 0; k < 64; k++) {
    x = y = 0
    for (n = 0; n < 64; n++) {
      angle = -2 * atan2(0, -1) * k * n / 64
      x += (re[1, n] * cos(angle) - im[1, n] * sin(angle)) / 64
      y += (re[1, n] * sin(angle) + im[1, n] * cos(angle)) / 64
    }
    if (!is_near(x, re[2, k]) || !is_near(y, im[2, k])) { print "bin " k " should be near " x ", " y; exit 1 }
    loud += !is_near(x, 0)
  }
  if (count[2] != 64 || loud < 32) { print "this is no spectrum of a busy signal"; exit 1 }
}
