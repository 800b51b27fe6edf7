"""How often is a winner called when there is none? `make calibration` prints the tables.

Each topic is a file of designs. A design draws one study and passes it through the Python API. With a gain of
zero the models are equally good, so any call is false. With a clear gain, the share of right calls is the
power, which shows that refusing to decide does not pass for honesty.
"""
