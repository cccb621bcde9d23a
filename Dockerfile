# conda-forge has a CPU build of PyTorch, several GB smaller than pip's, and spaCy's English model.
FROM mambaorg/micromamba:2

RUN micromamba install --yes --name base --channel conda-forge python=3.11 pip "pytorch-cpu>=2.6,<2.14" \
    && micromamba install --yes --name base --channel conda-forge --no-deps spacy-model-en_core_web_sm=3.8 \
    && micromamba clean --all --force-pkgs-dirs --yes
ENV PATH=/opt/conda/bin:$PATH PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1

# The libraries have a layer of their own, which a change of the source keeps.
WORKDIR /tmp/source
COPY --chown=$MAMBA_USER pyproject.toml ./
RUN python -c "import tomllib; p = tomllib.load(open('pyproject.toml', 'rb'))['project']; \
print(*p['dependencies'], *p['optional-dependencies']['s3'], sep='\n')" > /tmp/libraries.txt \
    && pip install --requirement /tmp/libraries.txt
COPY --chown=$MAMBA_USER . ./
RUN pip install --no-deps .

USER root
RUN install --directory --owner=$MAMBA_USER --mode=700 /data
USER $MAMBA_USER
WORKDIR /data
ENV DEFREVIEW_HOME=/data DEFREVIEW_CACHE=/data/cache HF_HOME=/data/cache/huggingface
VOLUME /data

EXPOSE 8000
# An upgrade backs up and migrates before the first answer.
HEALTHCHECK --interval=30s --timeout=15s --start-period=5m \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health/'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["defreview"]
CMD ["serve", "--host", "0.0.0.0", "--no-browser"]
