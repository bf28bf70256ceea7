# The tagger with PyTorch on an NVIDIA GPU. Add it with -f, after docker-compose.yml and compose.outside.yml.
services:
  tagger:
    image: tendrel-transformer:0.2.0
    build: {args: {PART: transformer}}
    environment:
      TENDREL_TAGGER: ${TENDREL_TAGGER:-bdrc}
      TENDREL_DEVICE: cuda
      HF_TOKEN: ${HF_TOKEN:-}  # without one, BDRC's two public models are used, and the bundled one for the rest
      HF_HOME: /var/cache/tendrel/models
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]
