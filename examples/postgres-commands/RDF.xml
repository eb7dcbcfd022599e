<task id="postgres-commands">
  <param id="manual" default="http://127.0.0.1:8080"/>
  <param id="database" default="sqlite:commands.db"/>

  <filter id="index" in="${param.manual}/sql-commands.html">
    <rows css="dl.toc dt"/>
    <key id="name" css=".refentrytitle" required="true"/>
    <key id="purpose" css=".refpurpose">
      <replace regex="^—\s*"/>
    </key>
    <key id="_link" css="a@href"/>
  </filter>

  <filter id="command" in="index._link">
    <!-- Markdown keeps the lines and indentation of a <pre>, which plain text would collapse. -->
    <key id="synopsis" css=".refsynopsisdiv" remove="h2" type="markdown">
      <replace regex="```"/>
    </key>
    <key id="description" xpath="//div[@class='refsect1'][h2='Description']" remove="h2"/>
  </filter>

  <database url="${param.database}" table="commands" hashcode="index.name"/>
</task>
