"""Removes the blinks from an EEG in any format that MNE reads, given a channel near the eyes.

python -m icasweep.examples.remove_blinks eeg.vhdr Fp1 clean_raw.fif
"""

import sys

import mne

import icasweep

recording, eye_channel, output = sys.argv[1:]
raw = mne.io.read_raw(recording, preload=True)
ica = icasweep.mne.fit(raw)
ica.exclude, _ = ica.find_bads_eog(raw, ch_name=eye_channel, measure="correlation", threshold=0.8)
ica.apply(raw).save(output)
