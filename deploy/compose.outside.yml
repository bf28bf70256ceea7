# Lets the tagger reach an LLM or a model hub: docker compose -f docker-compose.yml -f deploy/compose.outside.yml up
services:
  tagger:
    networks: [private, public]
