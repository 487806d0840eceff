# From the root of the repository: docker build -f deploy/Dockerfile -t rein .
FROM node:24-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN node scripts/setup.js && npm pack --ignore-scripts --pack-destination /tmp

FROM node:24-bookworm-slim
# Add here the compilers and tools that sessions need: the sandbox shows them what is under /usr.
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates git openssh-client procps \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /tmp/rein-agent-*.tgz /tmp/
RUN npm install --global --ignore-scripts /tmp/rein-agent-*.tgz \
  && rm /tmp/rein-agent-*.tgz \
  && install -d -o node -g node -m 700 /data
USER node
WORKDIR /home/node
ENV REIN_DATA_DIR=/data
VOLUME /data
EXPOSE 7346
ENTRYPOINT ["rein"]
CMD ["serve", "--host", "0.0.0.0"]
