#!/bin/sh
# Make the virtual environment of one image. Usage, from the project's root: deploy/install.sh PART FOLDER
set -eu
part=$1 folder=$2
pip=${PIP:-"python3 -m pip --python $folder/bin/python"}

python3 -m venv --without-pip "$folder"
VIRTUAL_ENV=$folder $pip install --quiet --no-deps --requirement "deploy/requirements/$part.txt" .

also=$part
case $part in
    transformer) part=tagger ;; # the same service, with PyTorch
    indexer) part=worker also=index ;; # a worker that builds the index's parts itself
esac

# The wheel carries every service, with its models. Keep the command and this part.
for package in "$folder"/lib/python*/site-packages/tendrel_*; do
    case ${package##*/} in
        tendrel_cli | "tendrel_$part" | "tendrel_$also") ;;
        *) rm -r "$package" ;;
    esac
done
