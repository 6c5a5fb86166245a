# The GitHub App. This image has not been built or run: see docs/guides/github-app.md.
FROM node:24-slim AS build
WORKDIR /opt/thymus
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run bundle -- cli

FROM node:24-slim
WORKDIR /opt/thymus
COPY --from=build /opt/thymus/package.json /opt/thymus/app.yml /opt/thymus/LICENSE ./
COPY --from=build /opt/thymus/dist dist
ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000
USER node
EXPOSE 3000
HEALTHCHECK --interval=30s --timeout=10s --start-period=10s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/healthz`).then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["node", "dist/cli.js"]
CMD ["serve"]
