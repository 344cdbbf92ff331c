site_name: frontdesk
strict: true
use_directory_urls: false  # so that site/index.html also opens from disk
hooks: [scripts/mkdocs_hooks.py]
watch: [domain, ports, flows, adapters]
extra_javascript: [mermaid.min.js]  # without it, the theme loads Mermaid from a CDN

theme:
  name: material
  font: false
  palette: {primary: teal}
  features: [content.code.copy, navigation.footer, navigation.sections]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - toc: {permalink: true, toc_depth: 3}
  - pymdownx.highlight
  - pymdownx.superfences:
      custom_fences:
        - {name: mermaid, class: mermaid, format: !!python/name:pymdownx.superfences.fence_code_format }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: null
            heading_level: 3
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_if_no_docstring: true
            show_signature_annotations: true
            show_source: false

nav:
  - index.md
  - Tutorials: [tutorials/embed.md, tutorials/models.md, tutorials/testing.md, tutorials/live.md]
  - The rules: [rules.md, policies.md, after-the-sale.md, files.md, embedding.md]
  - Conversations: [hotel.md, support.md, plans.md, customers.md, consent.md, questions.md, languages.md]
  - Extending: [jobs.md, flows.md, architecture.md]
  - Models: [models.md, providers.md, local-reader.md, evaluation.md]
  - Testing: [testing.md, hostile-model.md, benchmarks.md]
  - Running it:
      - production.md
      - database.md
      - http.md
      - widget.md
      - staff.md
      - console.md
      - taking-over.md
      - payments.md
      - shopify.md
  - Reference: [cli.md, glossary.md, reference.md, api.md]
