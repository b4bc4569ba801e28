# The report page, which the program carries inside it. Paths start from bench/.
find_file(GCLAB_CHART_JS chart.min.js PATH_SUFFIXES share/javascript/chart.js
          DOC "Chart.js 3, from the package libjs-chart.js" REQUIRED)
set(page_scripts format charts table curves sweeps timeline pause main) # each uses those before it
list(TRANSFORM page_scripts REPLACE ".+" "page/\\0.js")
gclab_embed(gclab_bench page_html page/report.html)
gclab_embed(gclab_bench page_style page/report.css)
gclab_embed(gclab_bench page_scripts ${GCLAB_CHART_JS} ${page_scripts})
