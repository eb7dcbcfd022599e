<task id="club">
  <param id="site" default="http://127.0.0.1:8080"/>
  <login url="${param.site}/login" success="Sign out" loggedout="Please sign in">
    <field name="user" value="ada"/>
    <field name="password" value="${env.CLUB_PASSWORD}"/>
  </login>
  <filter id="notice" in="${param.site}/notices">
    <rows css="ul.notices li"/>
    <key id="title" css="b"/>
    <key id="date" css="time" type="date"/>
  </filter>
  <database url="sqlite:club.db" table="notices" hashcode="notice.title"/>
</task>
