# Draws one bar for each line of "work/baseline/ratio", as SVG.
{ work[NR] = $1; baseline[NR] = $2; ratio[NR] = $3 }
$3 > longest { longest = $3 }

END {
  left = 340; unit = 430 / (longest > 1 ? longest : 1); step = 26; height = NR * step + 44
  printf "<svg xmlns='http://www.w3.org/2000/svg' width='820' height='%d' font-family='sans-serif' font-size='13'>\n", height
  print "<rect width='100%' height='100%' fill='white'/>"
  for (row = 1; row <= NR; row++) {
    y = row * step - 14
    printf "<text x='%d' y='%d' text-anchor='end'>%s <tspan fill='#666'>against %s</tspan></text>\n", left - 8, y + 13, work[row], baseline[row]
    printf "<rect x='%d' y='%d' width='%d' height='18' fill='#2b6cb0'/>\n", left, y, ratio[row] * unit
    printf "<text x='%d' y='%d'>%sx</text>\n", left + ratio[row] * unit + 5, y + 13, ratio[row]
  }
  printf "<path d='M%d 6V%d' stroke='#c53030' stroke-dasharray='4'/>\n", left + unit, height - 26
  printf "<text x='%d' y='%d' text-anchor='middle' fill='#c53030'>the baseline's time; shorter is faster</text>\n", left + unit, height - 10
  print "</svg>"
}
