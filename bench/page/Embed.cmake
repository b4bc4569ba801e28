# The report page, which the program carries inside it. Paths start from bench/.
find_program(GCLAB_ESBUILD esbuild REQUIRED)
find_path(GCLAB_NODE_MODULES vega-view/package.json
          PATH_SUFFIXES share/nodejs lib/node_modules/vega-cli/node_modules
          DOC "Where Vega's modules are: from node-vega, or conda-forge's vega-cli" REQUIRED)

# Two scripts, each with all of Vega that it needs: one for the page, and one that Node.js runs.
# The metafile lists what they hold, for the package's licences.
file(GLOB_RECURSE gclab_page_sources CONFIGURE_DEPENDS page/*.js)
set(gclab_bundles ${CMAKE_CURRENT_BINARY_DIR}/page)
add_custom_command(OUTPUT ${gclab_bundles}/main.js ${gclab_bundles}/export.js
  COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${GCLAB_NODE_MODULES}
          ${GCLAB_ESBUILD} page/main.js page/export.js --bundle --minify --log-level=error
          --outdir=${gclab_bundles} --metafile=${PROJECT_BINARY_DIR}/page-bundle.json
  BYPRODUCTS ${PROJECT_BINARY_DIR}/page-bundle.json
  DEPENDS ${gclab_page_sources}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Bundling the page's scripts"
  VERBATIM)

gclab_embed(gclab_bench page_html page/report.html)
gclab_embed(gclab_bench page_style page/report.css)
gclab_embed(gclab_bench page_script ${gclab_bundles}/main.js)
gclab_embed(gclab_bench export_script ${gclab_bundles}/export.js)
