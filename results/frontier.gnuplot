# Draws frontier.svg from the rows that tables.jq makes: contender, requests a second, p99.9, group.
set terminal svg size 900,520 font "sans-serif,13" background "white" noenhanced
set datafile separator tab
stats rows using 2 nooutput
set title "A server that keeps 160 MB alive in a heap of 340 MB, on two cores"
set xlabel "Throughput: thousand requests a second when they never wait (more is better)"
set ylabel "Tail latency: p99.9 in ms at 200,000 a second (less is better)"
set logscale y
set yrange [0.03:30000]
set format y "%g"
set xrange [0:1.25 * STATS_max]
set grid
set key top right box
groups = "gclab HotSpot Native"
colours = "#0072B2 #D55E00 #555555"
array shapes[3] = [7, 5, 9]
in_group(i) = strcol(4) eq word(groups, i) ? $3 : NaN
plot for [i = 1:3] rows using 2:(in_group(i)) with points pointtype shapes[i] \
       linecolor rgb word(colours, i) title word(groups, i), \
     for [i = 1:3] rows using 2:(in_group(i)):1 with labels left offset 0.8, 0 font ",11" \
       textcolor rgb word(colours, i) notitle
