#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs in the guest: record real programs, for the decoder's benchmark.
#
# usage: programs.sh DIRECTORY

set -euo pipefail

insmod "$CORETAP_KO"
mawk 'BEGIN {
	srand(1)
	for (i = 0; i < 21000; i++)
		printf "%d w%x item-%d %.3f\n", rand() * 1e6, rand() ^ 3 * 5000, i, rand()
}' > text

cat > work <<'END'
gzip -6 < text > text.gz
gzip -d < text.gz > copy
sha256sum text copy text.gz
sort --parallel=1 -k 2,2 -k 1,1n text > sorted
mawk '{ n[$2]++; sum += $4 } END { for (w in n) print w, n[w], sum }' text > counts
head -n 3000 text | sed -E 's/item-([0-9]+)/\1/' > edited
for ((i = 0; i < 1000; i++)); do
	word=${i//1/one}
	((${#word} > 5)) && echo "$word"
done > words
exit 0
END

coretap record -o perf.data -- bash work
cp perf.data "$1/programs.data"
