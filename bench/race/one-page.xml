<task id="one-page">
  <param id="start"/>
  <filter id="page" in="${param.start}">
    <key id="title" css="title"/>
    <key id="text" css="p" join="&#10;"/>
  </filter>
</task>
