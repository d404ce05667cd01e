# Follows a repository on this host in place of the bundled model.
#   MODELS=/srv/models docker compose --file deploy/compose.yaml --file deploy/compose.models.yaml up --build
services:
  intentd:
    environment:
      INTENTD_MODELS: /models
    volumes:
      - type: bind
        source: ${MODELS:?set MODELS to the full path of the folder that intent publish writes to}
        target: /models
        read_only: true
        bind:
          create_host_path: false
