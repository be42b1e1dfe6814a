FROM python:3.12.11-slim-bookworm

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && rm -rf /source \
    && useradd --create-home closeout \
    && install -d -o closeout -m 700 /state

USER closeout
RUN closeout tools
ENV CLOSEOUT_HOME=/state
ENTRYPOINT ["closeout"]
