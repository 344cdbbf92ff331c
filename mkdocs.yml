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
  - Embedding: [tutorials/embed.md, rules.md, files.md]
  - Models and agents: [tutorials/models.md, models.md, agents.md]
  - Testing: [tutorials/testing.md, testing.md]
  - Running a desk:
      - tutorials/live.md
      - conversations.md
      - customers.md
      - hotel.md
      - staff.md
      - payments.md
      - serving.md
      - production.md
  - The code: [architecture.md, jobs.md, figures.md]
  - Reference: [cli.md, reference.md, api.md]
