# Adds the plug-in, which `agon build` has made, to Agon's image.
ARG AGON_IMAGE=agon:cpu
FROM ${AGON_IMAGE}
COPY build/*.so *.yaml /opt/agon/plugins/
ENV AGON_PLUGIN_DIR=/opt/agon/plugins
