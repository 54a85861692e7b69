library_sources += files(
  'gstclttsbookplayer.c',
  'gstclttscontents.c',
  'gstclttsdec.c',
  'gstclttsfilesrc.c',
  'gstclttsnarrator.c',
  'gstclttsplayhead.c',
  'gstclttsseek.c',
  'gstclttstimetable.c',
  'register.c',
)
