# One image for each process: docker build -f deploy/Dockerfile --build-arg PART=gateway .
ARG PYTHON_IMAGE=python:3.11.9-slim-bookworm

FROM ${PYTHON_IMAGE} AS build
ARG PART
WORKDIR /src
COPY deploy/requirements deploy/requirements
COPY deploy/install.sh deploy/
COPY pyproject.toml README.md NOTICE ./
COPY shared shared
COPY services services
RUN sh deploy/install.sh "$PART" /opt/tendrel
# The compiled loops suit this kind of processor. On another kind, a service compiles them on first use.
RUN /opt/tendrel/bin/tendrel compile

FROM ${PYTHON_IMAGE}
RUN useradd --uid 10001 --no-create-home tendrel \
    && install -d -o tendrel -g tendrel /library /index /backups /var/cache/tendrel
COPY --from=build /opt/tendrel /opt/tendrel
ENV PATH=/opt/tendrel/bin:$PATH TENDREL_DATA=/library NUMBA_CACHE_DIR=/var/cache/tendrel
USER 10001:10001
ENTRYPOINT ["tendrel"]
